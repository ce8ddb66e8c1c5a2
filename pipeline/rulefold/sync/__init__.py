"""Project a build onto what each agent really loads. `plan` decides; `apply` turns the plan into changes."""
