"""Lines that look like errors and are not worth a finding, each with an example and a reason."""

from condortui.parse.catalogue.harmless import access_point, central_manager, common, execute_host

HARMLESS = (*common.LINES, *central_manager.LINES, *access_point.LINES, *execute_host.LINES)
