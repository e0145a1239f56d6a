# The shipped encoders. Their keys are those of `encoder_entries` in the config.
resnet50:
  model: resnet50.tv_in1k
  pooling: stage
  stage: 3
  licence: BSD-3-Clause

vgg16: # the descriptors of `drs`
  model: vgg16.tv_in1k
  pooling: stage
  stage: 4
  licence: BSD-3-Clause

dinov2_small:
  model: vit_small_patch14_dinov2.lvd142m
  arguments: {img_size: 224}
  size: 224
  mpp: 0.5
  pooling: class
  licence: Apache-2.0

uni:
  hub: MahmoodLab/uni
  model: vit_large_patch16_224
  arguments: {init_values: 1.0e-5, dynamic_img_size: true}
  size: 256
  input: 224
  mpp: 0.5
  mean: &imagenet_mean [0.485, 0.456, 0.406]
  std: &imagenet_std [0.229, 0.224, 0.225]
  pooling: class
  licence: CC-BY-NC-ND-4.0, gated; models trained on its features count as derivatives

uni2_h:
  hub: MahmoodLab/UNI2-h
  model: vit_giant_patch14_224
  arguments:
    img_size: 224
    patch_size: 14
    depth: 24
    num_heads: 24
    embed_dim: 1536
    init_values: 1.0e-5
    mlp_ratio: 5.33334
    no_embed_class: true
    reg_tokens: 8
    mlp_layer: SwiGLUPacked
    act_layer: SiLU
    dynamic_img_size: true
  size: 256
  input: 224
  mpp: 0.5
  mean: *imagenet_mean
  std: *imagenet_std
  pooling: class
  licence: CC-BY-NC-ND-4.0, gated

virchow2:
  hub: paige-ai/Virchow2
  model: vit_huge_patch14_224
  arguments: {init_values: 1.0e-5, reg_tokens: 4, mlp_ratio: 5.3375, global_pool: "", mlp_layer: SwiGLUPacked, act_layer: SiLU}
  size: 224
  mpp: 0.5
  mean: *imagenet_mean
  std: *imagenet_std
  pooling: class_and_mean
  licence: CC-BY-NC-ND-4.0, gated; models trained on its features count as derivatives

h_optimus_0:
  hub: bioptimus/H-optimus-0
  model: vit_giant_patch14_reg4_dinov2
  arguments: {img_size: 224, init_values: 1.0e-5, dynamic_img_size: false}
  size: 224
  mpp: 0.5
  mean: [0.707223, 0.578729, 0.703617]
  std: [0.211883, 0.230117, 0.177517]
  pooling: class
  licence: Apache-2.0, gated

prov_gigapath:
  hub: prov-gigapath/prov-gigapath
  model: vit_giant_patch14_dinov2
  arguments: {img_size: 224, patch_size: 16, embed_dim: 1536, depth: 40, num_heads: 24, init_values: 1.0e-5, mlp_ratio: 5.33334}
  size: 256
  input: 224
  fit: crop
  mpp: 0.5
  mean: *imagenet_mean
  std: *imagenet_std
  pooling: class
  licence: Apache-2.0, gated; for research only
