description: Tesla P100
extends: pascal
cards: ["P100*"]
