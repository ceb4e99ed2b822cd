description: GeForce RTX 3090 and 3090 Ti
extends: sm_86
cards: ["RTX 3090*"]
