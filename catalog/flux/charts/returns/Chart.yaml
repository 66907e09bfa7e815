apiVersion: v2
name: returns
description: Takes goods back and refunds them.
version: 0.4.0
