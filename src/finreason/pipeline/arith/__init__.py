"""The stages that train, score and register ArthModel."""
