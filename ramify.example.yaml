# Copy this file to ramify.yaml and keep what you need. docs/models.md describes every setting.
# Ramify knows the prices and context sizes of most hosted models. Prices are dollars for a million tokens.

models:
  - name: main
    provider: openai # The key is read from OPENAI_API_KEY.
    model: gpt-6-luna
    promptCache: breakpoint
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

  # A coding agent, with its own login: claude, codex, gemini or opencode. See docs/agents.md.
  # - agent: claude

# Tells near-duplicate programs apart.
# embeddings:
#   provider: openai
#   model: text-embedding-3-small

# A SearXNG server, for strategies that look things up.
# research:
#   url: http://127.0.0.1:8888/search
