properties:
  training:
    description: How amil, amil_cores, max_mil and deepsurv are trained.
    type: object
    default: {}
    additionalProperties: false
    properties:
      preset:
        description: "`default` is made for small cohorts; `published` is the lung study's recipe."
        enum: [default, published]
        default: default
  combined:
    description: The Cox model of an image model's risk and the covariates.
    type: object
    default: {}
    additionalProperties: false
    properties:
      image_model:
        description: The model whose risk is used. It is trained even if `models` leaves it out.
        default: amil
