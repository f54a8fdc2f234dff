pipeline: orders
stages: [unwrap, attribute, store]
