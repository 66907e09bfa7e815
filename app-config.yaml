# The host Backstage of the demo and the tests. Addresses, the database folder,
# the service token and the clusters are added when it starts.
app:
  title: Capstan
  disableStaticFallbackCache: true
  extensions:
    # Listed so that they come before the stock cards on the overview.
    - entity-card:capstan/restored
    - entity-card:capstan/problems
    - entity-card:capstan/deployments
    - entity-card:capstan/infrastructure
    - entity-card:capstan/policy
    - entity-card:capstan/forms
    # Capstan would put these entities back. Its own item says how to remove them.
    - entity-context-menu-item:catalog/unregister-entity:
        config:
          filter:
            $not:
              metadata.annotations.backstage.io/managed-by-origin-location: capstan:clusters
    - catalog-filter:catalog/list:
        config:
          initialFilter: all
    - entity-card:catalog-graph/relations:
        config:
          height: 400
    # The relations graph shows the same as these tables.
    - entity-card:catalog/depends-on-components: false
    - entity-card:catalog/depends-on-resources: false
    - entity-card:catalog/has-subcomponents: false
    - app/routes:
        config:
          redirects:
            - from: /
              to: /catalog

organization:
  name: Example Shop

backend:
  database:
    client: better-sqlite3
  csp:
    # The demo is plain HTTP on loopback.
    upgrade-insecure-requests: false
    connect-src: ["'self'", 'http://127.0.0.1:*', 'ws://127.0.0.1:*']

auth:
  providers:
    # Anyone who can reach the port may be any user. See docs/start/demo.md.
    guest:
      defaultUser: checkout-developer

permission:
  enabled: true

catalog:
  rules:
    - allow: [Component, API, Resource, System, Domain, Group, User, Location]

host:
  # True lets only an entity's owners read its live data.
  ownersOnly: false
  # The scaffolder, for forms.
  scaffolder: false
