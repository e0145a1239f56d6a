"""The settings that the plan gives each job. These modules are light, since the plan and the jobs both import them."""
