"""Settings shared by the Python tests."""

import logging

# Drake warns of KHR_texture_basisu for every robot mesh that it loads.
logging.getLogger("drake").addFilter(lambda record: "basisu" not in record.getMessage())
