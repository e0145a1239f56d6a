properties:
  patches:
    description: The patches of the strips, and of any encoder that has no size and scale of its own.
    type: object
    additionalProperties: false
    default: {}
    properties:
      size: {description: "The side of a patch, in pixels.", type: integer, minimum: 64, maximum: 1024, multipleOf: 32, default: 256}
      mpp: {description: Micrometres per pixel., type: number, minimum: 0.1, maximum: 4, default: 0.24}
      min_tissue:
        description: The share of a patch that must be tissue.
        type: number
        exclusiveMinimum: 0
        maximum: 1
        default: 0.5
  lossless_strips:
    description: Store the strips' pixels exactly, in about six times the space that JPEG takes.
    type: boolean
    default: false
  stain_reference:
    description: An H&E image. If given, each slide's stain is normalised to it (Macenko) before encoding.
    type: string
  encoders:
    description: "Each image model is trained once for each. Shipped: `resnet50`, `dinov2_small`, `uni`, `uni2_h`, `virchow2`, `h_optimus_0`, `prov_gigapath`."
    type: array
    minItems: 1
    uniqueItems: true
    items: {type: string}
    default: [resnet50]
  encoder_entries:
    description: Your own encoders by name, or changes to a shipped one, such as `weights` for `resnet50` or `vgg16`.
    type: object
    default: {}
    propertyNames: {pattern: "^[a-z0-9_]+$"}
    additionalProperties:
      type: object
      additionalProperties: false
      properties:
        model: {description: "A timm model name, with its tag.", type: string}
        hub: {description: A Hugging Face repository that timm can load., type: string}
        weights: {description: "A .safetensors, .pt, .pth or .bin file, used instead of a download.", type: string}
        arguments: {description: "Passed to `timm.create_model`. Layers are given by name.", type: object}
        size: {description: "The side of a patch, in pixels. By default `patches.size`.", type: integer, minimum: 32}
        mpp: {description: Micrometres per pixel. By default `patches.mpp`., type: number, minimum: 0.1}
        input: {description: The side that the network takes. By default `size`., type: integer, minimum: 32}
        fit: {description: How a patch is brought to `input`. By default `resize`., enum: [resize, crop]}
        mean: {description: "Of red, green and blue. By default the model's own.", type: array, items: {type: number}, minItems: 3, maxItems: 3}
        std: {description: Likewise., type: array, items: {type: number}, minItems: 3, maxItems: 3}
        pooling:
          description: "`model` (the default) is the model's own; `class` the class token; `class_and_mean` adds the mean of the patch tokens; `stage` averages the feature map of `stage`."
          enum: [model, class, class_and_mean, stage]
        stage: {description: timm's index of a feature map., type: integer, minimum: 0}
        licence: {description: Shown in the report., type: string}
  drs:
    description: The digital risk score. The defaults are the paper's.
    type: object
    additionalProperties: false
    default: {}
    properties:
      mpp: {description: The scale at which VGG-16 sees a core., type: number, minimum: 0.1, maximum: 4, default: 0.22}
      min_tissue_mm2: {description: A core with this much foreground or less is left out., type: number, minimum: 0, default: 0.02}
      descriptor_width: {description: What PCA leaves of the 512 channels., type: integer, minimum: 2, maximum: 64, default: 16}
      components: {description: Of the Gaussian mixture., type: integer, minimum: 2, maximum: 256, default: 64}
      samples: {description: The most descriptors that the mixture is fitted on., type: integer, minimum: 1000, default: 4000000}
      vector_width: {description: What PCA leaves of the Fisher vector., type: integer, minimum: 2, default: 48}
