# The scenarios and checks of the official suite that a capsmith server cannot meet, and why. The suite fails on any other
# failure or warning, and on any entry here that has come to pass. It also runs scenarios that no revision requires, and does
# not score them: the tasks extension, x-mcp-header, and a schema with $ref, which we inline because clients refuse it.
server:
  # The server declares the tools capability alone: no resources, prompts, completions or logging.
  - resources-list
  - resources-read-text
  - resources-read-binary
  - resources-templates-read
  - resources-subscribe
  - resources-unsubscribe
  - sep-2164-resource-not-found
  - prompts-list
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-embedded-resource
  - prompts-get-with-image
  - completion-complete
  - logging-set-level
  - tools-call-with-logging
  - input-required-result-non-tool-request
  - caching:sep-2549-prompts-list-caching-hints
  - caching:sep-2549-resources-list-caching-hints
  - caching:sep-2549-resources-templates-list-caching-hints

  # These want a tool that returns several kinds of content at once, or reports progress. A capability gives one reply of one kind.
  - tools-call-mixed-content
  - tools-call-with-progress

  # These want a tool that asks for sampling or roots, which no capability does.
  - tools-call-sampling
  - input-required-result-basic-sampling
  - input-required-result-basic-list-roots
  - input-required-result-multiple-input-requests
  - input-required-result-capability-check
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400

  # These want the suite's own questions, under its own keys. The server asks one question, for confirmation, which the
  # request-state, result-type, missing-input-response, validate-input and tampered-state scenarios do check.
  - input-required-result-basic-elicitation
  - input-required-result-multi-round
  - input-required-result-ignore-extra-params

  # In 2025-11-25 these want the suite's own questions too, and several streams for one session.
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
  - server-sse-multiple-streams:server-sse-multiple-streams-session
