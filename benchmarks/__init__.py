"""Times Keras's fit on tfdml and its peers. Run `python -m benchmarks --help`."""

# Here, and not beside the models, so that the driver need not import Keras.
MODEL_NAMES = ("floor", "mlp", "convnet", "bilstm", "transformer", "mobilenet", "resnet50")
