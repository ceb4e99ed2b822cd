description: GeForce RTX 2080 family
extends: turing
cards: ["RTX 2080*"]
