# Makes `capstan stamp` a post-renderer for Helm 4:
#   helm plugin install deploy/helm-post-renderer
#   helm template . --post-renderer capstan
apiVersion: v1
type: postrenderer/v1
name: capstan
version: 0.1.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: capstan
      args: [stamp]
