if PLAN.synthetic:

    rule draw_demo:
        input:
            RECORDS_BEGAN,
        output:
            PLAN.demo_files,
        log:
            "results/logs/draw_demo.log",
        conda:
            PIXEL_ENV
        resources:
            mem_mb=memory(3000),
            runtime=10,
        params:
            job=PIXELS.demo,
        script:
            "../workflow/scripts/draw_demo.py"
