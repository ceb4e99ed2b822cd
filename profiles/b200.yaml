description: B200 and GB200
extends: blackwell
cards: ["B200*", "GB200*"]
arch: sm_100
