description: A10 and A10G
extends: sm_86
cards: ["A10", "A10G"]
