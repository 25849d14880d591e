# Copy this file to ramify.yaml and keep what you need. docs/models.md describes every setting.
# Prices are dollars for a million tokens. These are examples, so look up your provider's.

models:
  - name: main
    provider: openai # The key is read from OPENAI_API_KEY.
    model: gpt-5-mini
    prices: { input: 0.25, cachedInput: 0.025, output: 2 }
    maxOutputTokens: 16000
    parameters: { reasoning_effort: low }

  # A local model, which gets a third as many calls at first.
  # - name: local
  #   provider: ollama
  #   model: qwen2.5-coder:7b
  #   weight: 0.33
  #   prices: { input: 0, output: 0 }
  #   contextTokens: 4096
  #   maxOutputTokens: 1500
  #   concurrency: 1

  # Any other OpenAI-compatible server.
  # - name: gateway
  #   baseUrl: https://llm.example.com/v1
  #   apiKeyEnv: GATEWAY_API_KEY
  #   model: my-model

# Tells near-duplicate programs apart.
# embeddings:
#   provider: openai
#   model: text-embedding-3-small
#   prices: { input: 0.02 }

# A SearXNG server, for strategies that look things up.
# research:
#   url: http://127.0.0.1:8888/search
