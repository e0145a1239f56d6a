properties:
  models:
    description: The models to compare. By default, all that the input allows except `drs`.
    type: array
    minItems: 1
    uniqueItems: true
    items: {enum: [amil, amil_cores, max_mil, cph, rsf, deepsurv, ridge, combined, drs]}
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
    enum: [amil, amil_cores, max_mil, ridge, drs]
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
