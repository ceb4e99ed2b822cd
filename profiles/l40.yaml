description: L40 and L40S
extends: ada
cards: ["L40", "L40S"]
