description: GeForce RTX 3080 family
extends: sm_86
cards: ["RTX 3080*"]
