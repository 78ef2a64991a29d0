# Only measures.
steps: []
