properties:
  models:
    description: The models to compare. By default, all that the input allows except `drs`.
    type: array
    minItems: 1
    uniqueItems: true
    items: {} # the choices, here and below, come from the models' files
  bags:
    description: >-
      Which cores each set of image models sees, such as `tumour: {tissue_type: [Malignant]}`. Each bag has a name, and
      gives a list of values, or `any`, for any columns of the table of cores. By default, one bag for each stain.
    type: object
    default: {}
    propertyNames:
      description: A bag's name becomes part of paths, so use letters, digits, - and _.
      pattern: "^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$"
    additionalProperties:
      type: object
      additionalProperties:
        anyOf:
          - {type: array, minItems: 1, items: {type: [string, number, boolean]}}
          - {const: any}
  identity:
    description: The check of each assignment against the tissue.
    type: object
    additionalProperties: false
    default: {}
    properties:
      accepted:
        description: >-
          The slides that you know to be right, although the tissue contradicts them. For core images and feature
          files, give the block and the stain, such as `B2 CD8`.
        type: array
        items: {type: [string, integer]}
        default: []
  cache:
    description: The folder that keeps each core's features. Studies may share one.
    type: string
    minLength: 1
    default: cache
  seed:
    description: Seeds the folds and every model.
    type: integer
    minimum: 0
    maximum: 1000000000
    default: 0
  device:
    description: Where networks run. `auto` takes a GPU if the machine that starts Snakemake has one.
    enum: [auto, cpu, cuda]
    default: auto
  demo:
    description: The synthetic cohort. It is drawn only while `cohort.slides` is `demo/slides.csv`.
    type: object
    additionalProperties: false
    required: [slides]
    properties:
      slides:
        description: Its slides, one for each block.
        type: array
        minItems: 1
        uniqueItems: true
        items: {type: string, pattern: "^[a-z0-9_]+$"}
      patients_per_slide:
        description: Each has two cores.
        type: integer
        minimum: 8
        maximum: 120
        default: 40
      core_um:
        description: The diameter of a core.
        type: number
        minimum: 100
        maximum: 600
        default: 180
  main_model:
    description: >-
      The image model that gets heatmaps (all but `drs` can) and is saved for new patients. By default `amil`, or else
      the first image model.
  predict:
    description: Applies a saved model to this cohort. Nothing is trained.
    type: object
    additionalProperties: false
    default: {}
    properties:
      model:
        description: A file from another study's results/survival/ENDPOINT/final/.
        type: [string, "null"]
        default: null
      times:
        description: When to give survival probabilities, in the model's time unit. By default, at its horizon.
        type: array
        items: {type: number, exclusiveMinimum: 0}
        uniqueItems: true
        default: []
