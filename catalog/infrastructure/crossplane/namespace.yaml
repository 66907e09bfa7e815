# Where the Database form puts what is ordered.
apiVersion: v1
kind: Namespace
metadata:
  name: databases
