description: A100
extends: ampere
cards: ["A100", "A100[- ]*"]
