nodeLinker: node-modules
enableTelemetry: false

# Backstage's own packages disagree about peer versions, which buries the real messages.
logFilters:
  - { code: YN0002, level: discard }
  - { code: YN0060, level: discard }
  - { code: YN0086, level: discard }
