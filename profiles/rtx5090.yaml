description: GeForce RTX 5090
extends: sm_120
cards: ["RTX 5090*"]
