description: GeForce GTX 1080 and 1080 Ti
extends: sm_61
cards: ["GTX 1080*"]
