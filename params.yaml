# The pipeline's settings. docs/pipeline.md explains them; a setting that is left out has its default.
# Use no YAML anchors here: `dvc exp run -S` can lose a change to a section that profiles share.
format_version: 1

profile: cpu
arithmodel: false # true: `dvc repro` also trains ArthModel

profiles:
  # A generated sample and a tiny model: shows that everything works, with no network.
  smoke:
    fetch: {source: sample, sample_pages: 100}
    validate: {max_quarantined: 0.05, gate_share: 0.3}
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
    lines:
      retriever:
        width: 16
        sheets: 2
        classifier: {epochs: 6, batch_size: 64, learning_rate: 2.0e-2, device: cpu}
        ranker: {epochs: 6, batch_size: 64, learning_rate: 2.0e-2, device: cpu}
    bundle: {reranker: {width: 16, synthetic: 100}}
    arithmodel:
      always: true
      data: {general: sample, expressions: 100, simple: 40, precedence: 40, joint: 60, mixed: 100, dev: 30, test: 30}
      adapters:
        language: {base: tiny, side: {width: 24, layers: 1, members: 1}}
        side_loop: {epochs: 2, batch_size: 32, learning_rate: 5.0e-3}
        min_confidence: 0.0
        loop: {epochs: 5, batch_size: 8, learning_rate: 1.0e-2}

  # The public data on a laptop.
  cpu:
    fetch: {source: auto, also: [tatqa, finqa_written]}
    validate: {max_quarantined: 0.05, gate_share: 0.3}
    curriculum: {seed: 42, holdout_share: 0.05}
    retriever:
      encoder: {width: 64, layers: 1, convolutions: 0}
      loop: {epochs: 1, batch_size: 48, optimizer: muon, learning_rate: 6.0e-3, weight_decay: 0.2, averaging: 0.2}
      negatives: all # or random, bm25, self_mined, number_aware, each with a negative_ratio
      written_records: 9000
      synthetic: 1500
      members: 1
    generator:
      encoder: {width: 128, layers: 2, cross_attention: true, dropout: 0.1, word_dropout: 0.12}
      reading: {sentences: 5, rows: 20}
      loop:
        epochs: 7
        batch_size: 176
        accumulation: 4
        threads: 4
        optimizer: muon
        learning_rate: 8.0e-3
        weight_decay: 0.2
        averaging: 0.1
      synthetic: 7000
      unanswerable: 0.3
      augmentations: [] # any of switch, add_subtract, multiply_divide, identity
      order: shuffled # or curriculum
      members: 1
      seed: 0
    consistency: # off, as it does not help here: set epochs to 1 to try it
      loop: {epochs: 0, batch_size: 16, learning_rate: 1.0e-4, keep: best}
      records: 1000
      synthetic: 300
    bundle: {beam: 8, coverage: 0.8, reranker: {epochs: 5, written_records: 14000}}
    arithmodel:
      adapters:
        language: {base: HuggingFaceTB/SmolLM2-135M-Instruct, adapter: side, rank: 8} # or lora, or llama_adapter

  # Minutes, for new labels and filings: the champion goes on learning, with some of the benchmarks mixed in.
  update:
    fetch: {source: auto, also: [tatqa, finqa_written]}
    validate: {max_quarantined: 0.05, gate_share: 0.3}
    curriculum: {seed: 42, holdout_share: 0.05}
    retriever: {start: champion, loop: {epochs: 0}}
    generator:
      start: champion
      loop: {epochs: 2, batch_size: 16, learning_rate: 4.0e-4, averaging: 0.2}
      benchmark_records: 2000
      own_repeats: 3
      transplants: 1500
      reasked: 800
      synthetic: 700
    consistency: {loop: {epochs: 0, keep: best}}
    lines: {start: champion, parser: {start: champion}}
    bundle: {beam: 8, coverage: 0.8, reranker: {start: champion}, folds: 4}
    arithmodel:
      adapters: {language: {base: HuggingFaceTB/SmolLM2-135M-Instruct, adapter: side, rank: 8}}

  # Your labels in data/incoming and nothing else. The model starts from nothing, so it needs many.
  own:
    fetch: {source: none}
    validate: {max_quarantined: 0.05, gate_share: 0.3}
    curriculum: {seed: 42, holdout_share: 0.15}
    retriever: {synthetic: 1500}
    generator:
      encoder: {width: 64, layers: 2, word_width: 32}
      loop: {epochs: 8, batch_size: 32, optimizer: muon, learning_rate: 8.0e-3, weight_decay: 0.2, averaging: 0.1}
      synthetic: 2000
    consistency: {loop: {epochs: 0, keep: best}}
    lines: {start: champion, parser: {start: champion}}
    bundle: {beam: 8, coverage: 0.8}

  # Two generators, each trained for longer, and three rerankers.
  best:
    fetch: {source: auto, also: [tatqa, finqa_written]}
    validate: {max_quarantined: 0.05, gate_share: 0.3}
    curriculum: {seed: 42, holdout_share: 0.05}
    retriever:
      encoder: {width: 64, layers: 1, convolutions: 0}
      loop: {epochs: 1, batch_size: 48, optimizer: muon, learning_rate: 6.0e-3, weight_decay: 0.2, averaging: 0.2}
      written_records: 9000
      synthetic: 1500
    generator:
      encoder: {width: 128, layers: 2, cross_attention: true, dropout: 0.1, word_dropout: 0.15}
      loop:
        epochs: 9
        batch_size: 176
        accumulation: 4
        optimizer: muon
        learning_rate: 8.0e-3
        weight_decay: 0.2
        averaging: 0.1
      synthetic: 7000
      unanswerable: 0.3
      members: 2
    consistency:
      loop: {epochs: 0, batch_size: 16, learning_rate: 1.0e-4, keep: best}
      records: 1000
      synthetic: 300
    bundle: {beam: 8, coverage: 0.8, reranker: {members: 3, epochs: 5, written_records: 20000}}
    arithmodel:
      adapters: {language: {base: HuggingFaceTB/SmolLM2-135M-Instruct, adapter: side, rank: 8}}

  # A short run on the real data, to compare settings with. The ablation table is made from it.
  quick:
    fetch: {source: auto}
    validate: {max_quarantined: 0.05, gate_share: 0.3}
    curriculum: {seed: 42, holdout_share: 0.05}
    retriever:
      encoder: {width: 64, layers: 1, convolutions: 0}
      loop: {epochs: 1, batch_size: 32, optimizer: muon, learning_rate: 6.0e-3, weight_decay: 0.2, averaging: 0.2}
      synthetic: 0
    generator:
      encoder: {width: 64, layers: 2, word_width: 32}
      loop: {epochs: 2, batch_size: 32, optimizer: muon, learning_rate: 8.0e-3, weight_decay: 0.2, averaging: 0.1}
      synthetic: 1500
      retold: 700
      members: 1
    consistency:
      loop: {epochs: 0, batch_size: 16, learning_rate: 1.0e-4, keep: best}
      records: 1000
      synthetic: 300
    bundle: {beam: 8, coverage: 0.8}
    arithmodel:
      adapters: {language: {base: HuggingFaceTB/SmolLM2-135M-Instruct, adapter: side, rank: 8}}

  # The paper's encoders and settings, for GPU workers. Set `processes` to the number of GPUs.
  # In this profile a loop's `device` is cuda unless it says otherwise.
  gpu:
    fetch: {source: auto, also: [tatqa, finqa_written]}
    validate: {max_quarantined: 0.05, gate_share: 0.3}
    curriculum: {seed: 42, holdout_share: 0.05}
    retriever:
      encoder: {pretrained: FacebookAI/roberta-large, max_length: 512}
      loop:
        epochs: 50
        batch_size: 8
        accumulation: 2
        learning_rate: 1.0e-4
        pretrained_learning_rate: 9.0e-6
        weight_decay: 0.01
        keep: best
        mixed_precision: true
        processes: 1
        checkpoint_seconds: 900
      negatives: number_aware
      negative_ratio: 3
    generator:
      encoder: {pretrained: FacebookAI/roberta-large, max_length: 512, width: 256, word_width: 256}
      reading: {facts: 3}
      loop:
        epochs: 50
        batch_size: 8
        accumulation: 2
        learning_rate: 3.0e-4
        pretrained_learning_rate: 1.0e-5
        weight_decay: 0.01
        keep: best
        mixed_precision: true
        processes: 1
        checkpoint_seconds: 900
      augmentations: [switch, add_subtract, multiply_divide, identity]
      synthetic: 2000
      members: 1
    consistency:
      loop:
        epochs: 3
        batch_size: 8
        accumulation: 2
        learning_rate: 1.0e-5
        pretrained_learning_rate: 1.0e-6
        weight_decay: 0.01
        keep: best
        mixed_precision: true
        processes: 1
        checkpoint_seconds: 900
      samples: 1
      supervised_weight: 0.0
    bundle: {beam: 8, coverage: 0.8}
    arithmodel:
      data: {simple: 8000, precedence: 16000, joint: 24000, mixed: 1900}
      adapters:
        language: {base: HuggingFaceTB/SmolLM2-1.7B-Instruct, adapter: llama_adapter}
        loop: {epochs: 5, batch_size: 32, learning_rate: 9.0e-3, weight_decay: 0.02, checkpoint_seconds: 900}

# The data DAG collects these companies' 10-Ks and 10-Qs from the SEC. docs/data.md explains it.
feed:
  contact: # the SEC requires one, and the feed is off without it: Your Name you@example.com
  watchlist: [] # tickers or CIKs: [COST, BRK.B]
  latest: 4 # reports of each company

# When a challenger replaces the champion. docs/operations.md has the rules.
gate:
  alpha: 0.025 # the chance of calling an equal model better
  margin: 0.02 # the accuracy that other sources may lose beside a new one: 2 points
  slice_alpha: 0.025 # the chance of calling some slice of an equal model worse
  training_luck: 0.02 # how far one training's accuracy is from the usual, which `folds` must allow for
  max_confidently_wrong: 0.03 # the share of answers on whole filings, unless the champion has more
  max_latency_ms: 2000 # for one question, at the 95th percentile
  max_calc_latency_ms: 20000 # the same for ArthModel
  approval: false # true: a version that passes waits for a person
  replay: 200 # recent questions of the prediction log that both versions are asked again
  canary:
    share: 0 # above 0, a version that passes is first tried on this share of conversations: 0.1 is 10%
    enough: 600 # judged answers of the canary, after which it is decided. A tagged filing gives about 20
    days: 7 # after which it is decided anyway
    on_timeout: promote # or withdraw: what happens then, if nothing speaks against it
    alpha: 0.025 # the chance of calling an equal canary better, and that of calling it worse

# The monitoring DAG.
monitoring:
  days: 7 # the window of the prediction log
  cooldown_hours: 24 # the least time between two retrainings for new labels
  min_accuracy: 0.5 # the floor: an alarm sounds when accuracy is clearly under it
