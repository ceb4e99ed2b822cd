description: GeForce RTX 4090
extends: ada
cards: ["RTX 4090*"]
