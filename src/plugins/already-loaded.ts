// Stands in for "stagecheck/steps" in a CommonJS step file. The run has imported the vocabulary, and tsx would load it again.
export {};
