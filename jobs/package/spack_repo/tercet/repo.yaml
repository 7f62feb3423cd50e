repo:
  namespace: tercet
  api: v2.0
