description: Tesla V100
extends: volta
cards: ["V100*"]
