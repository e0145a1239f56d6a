properties:
  detection:
    description: Finding cores needs no settings.
    type: object
    default: {}
    additionalProperties: false
    properties:
      core_diameter_um:
        description: >-
          The diameter of the punch, in micrometres. Only a cross-check: the run stops if a slide's cores are
          clearly of another size, which points to a wrong pixel size or a wrong slide.
        type: [number, "null"]
        exclusiveMinimum: 0
        default: null
