description: H100
extends: hopper
cards: ["H100*"]
measured: true
