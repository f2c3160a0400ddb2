"""The unsaturated zone: a column of MODFLOW cells under each field, in steady downward flow.

The cells are confined, with the water content as their porosity. In steady flow that is all that
MODFLOW's own unsaturated package would add, and that one stores no solute in residual water.
"""

import numpy as np

from nlgenerator.modflow import Array, Flow, Tracer, step_responses
from nlgenerator.weather import YEARS

LAYERS = 40
_OUTLET_THICKNESS_M = 1e-3


def column_responses(
    depth_m: Array, water_content: Array, recharge_m_y: Array, dispersivity_m: float
) -> Array:
    """Step responses by year, layer and column; `water_content` is by layer and column.

    One more layer is the water that reaches the water table.
    """
    # Every other column is inactive, which keeps the rest apart.
    count = len(depth_m)
    thickness_m = np.ones((LAYERS + 1, 1, 2 * count))
    thickness_m[:-1, 0, ::2], thickness_m[-1] = depth_m / LAYERS, _OUTLET_THICKNESS_M
    porosity = np.full(thickness_m.shape, 0.1)
    porosity[:-1, 0, ::2] = water_content
    flow = Flow(
        cell_size_m=(1, 1),
        thickness_m=thickness_m,
        conductivity=np.array(100.0),
        vertical_conductivity=np.array(100.0),
        porosity=porosity,
        outlets=[(LAYERS, 0, 2 * column) for column in range(count)],
        inflows={"drainage": {(0, 0, 2 * n): rate for n, rate in enumerate(recharge_m_y)}},
        active=np.arange(2 * count) % 2 == 0,
    )
    tracer = Tracer("drainage", dispersivity_m=dispersivity_m)
    return step_responses(flow, [tracer], [1] * len(YEARS))[0, :, :, 0, ::2]
