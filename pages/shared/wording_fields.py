"""The fields that set a study's words. Set-up and the Patient page both ask them."""

DESIGN = "How was treatment assigned?"
WANTED = {None: "Not stated", True: "Good for the patient", False: "Bad for the patient"}
