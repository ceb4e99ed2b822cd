description: H200 and GH200
extends: hopper
cards: ["H200*", "GH200*"]
