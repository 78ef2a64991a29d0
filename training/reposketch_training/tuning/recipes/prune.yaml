# The recovery steps after each round of `reposketch prune`, which names the model.
method: full
max_tokens: 1280
samples_per_repository: 3

learning_rate: 1e-4
schedule: linear
max_steps: 50
batch_size: 1
accumulation: 2
validation_samples: 12
