context:
  budget: 5000
