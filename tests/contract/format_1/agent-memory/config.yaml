format: 1
lang: es
sync:
  review: false
context:
  budget: 6000
