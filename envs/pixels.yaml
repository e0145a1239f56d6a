# Slides, cores and features.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pytorch=2.13.0=cpu*
  - torchvision=0.28.0
  - timm=1.0.27
  - safetensors=0.8.0
  - numpy=2.5.4
  - scipy=1.18.1
  - pandas=2.3.3
  - scikit-image=0.26.0
  - pillow=12.3.0
  - matplotlib-base=3.11.2
  - tifffile=2026.9.20
  - imagecodecs=2026.8.16
  - h5py=3.16.0
  - openpyxl=3.1.5
  - tqdm=4.70.1
  - pip
  - pip:
      - openslide-python==1.4.7
      - openslide-bin==4.0.1.2
      - openvino==2026.5.1
      - torchstain==1.4.1
