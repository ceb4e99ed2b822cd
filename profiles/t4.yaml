description: Tesla T4
extends: turing
cards: ["T4"]
