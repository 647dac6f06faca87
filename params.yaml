# The pipeline's settings. docs/pipeline.md explains them; a setting that is left out has its default.
format_version: 1

profile: cpu

profiles:
  # A generated sample and a tiny model: shows that everything works, with no network.
  smoke:
    fetch: {source: sample, sample_pages: 100}
    validate: &validate {max_quarantined: 0.05, gate_share: 0.3}
    curriculum: {seed: 42, holdout_share: 0.15}
    retriever:
      encoder: {width: 32, layers: 1, convolutions: 0}
      loop: {epochs: 2, learning_rate: 3.0e-3}
      synthetic: 0
    generator:
      encoder: {width: 48, layers: 1, convolutions: 1}
      loop: {epochs: 6, learning_rate: 4.0e-3}
      synthetic: 100
      members: 1
    consistency:
      loop: {epochs: 1, learning_rate: 1.0e-4, keep: best, max_steps: 5}
      synthetic: 0
    bundle: {}

  # FinQA and ConvFinQA on a laptop.
  cpu:
    fetch: &fetch {source: auto}
    validate: *validate
    curriculum: &curriculum {seed: 42, holdout_share: 0.05}
    retriever: {}
    generator: {}
    consistency: {}
    bundle: {}

  # The most that a laptop can do.
  best:
    fetch: *fetch
    validate: *validate
    curriculum: *curriculum
    retriever: {}
    generator: {members: 6}
    consistency: {}
    bundle: {}

  # The paper's encoders and settings, for GPU workers.
  gpu:
    fetch: *fetch
    validate: *validate
    curriculum: *curriculum
    retriever: {}
    generator: {}
    consistency: {}
    bundle: {}

# When a challenger replaces the champion. docs/operations.md has the rules.
gate:
  alpha: 0.025 # the chance of calling an equal model better
  margin: 0.02 # the accuracy that other sources may lose beside a new one: 2 points
  slice_alpha: 0.025 # the chance of calling some slice of an equal model worse
  max_latency_ms: 2000 # for one question, at the 95th percentile
  approval: false # true: the promotion DAG waits for a person

# The monitoring DAG.
monitoring:
  days: 7 # the window of the prediction log
  cooldown_hours: 24 # the least time between two retrainings for new labels
