description: L4
extends: ada
cards: ["L4"]
