"""Carry names through OpenCascade's transfer, which drops one that has no visible ASCII."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from OCP.StepBasic import StepBasic_Product
from OCP.StepData import StepData_StepModel
from OCP.StepRepr import StepRepr_NextAssemblyUsageOccurrence
from OCP.TCollection import TCollection_HAsciiString

from .model import Definition, Role
from .step_entities import entities_of, product_of, text


def keep_instance_names(model: StepData_StepModel) -> None:
    """The transfer tries the description, then the name, and takes the id whatever it is."""
    for usage in entities_of(model, StepRepr_NextAssemblyUsageOccurrence):
        name = text(usage.Description()).strip() and usage.Description()
        name = name or (text(usage.Name()).strip() and usage.Name())
        if name and not name.UsefullLength():
            usage.SetId(name)
            usage.SetName(TCollection_HAsciiString(""))


class Products:
    """Names each product by its index during the transfer, to find its definition afterwards."""

    def __init__(self, model: StepData_StepModel) -> None:
        self._products = entities_of(model, StepBasic_Product)
        self._names = []
        self._definitions: dict[Any, list[Definition]] = defaultdict(list)
        for index, product in enumerate(self._products):
            name = text(product.Name())
            self._names.append(name if name.strip() else text(product.Id()))
            product.SetName(TCollection_HAsciiString(f"@{index}"))

    def restore(self, definitions: Iterable[Definition]) -> None:
        """Give `definitions` their products' names and roles."""
        indices = {f"@{index}": index for index in range(len(self._products))}
        for definition in definitions:
            if (index := indices.get(definition.name)) is not None:
                product = self._products[index]
                definition.name = self._names[index]
                definition.role = Role.from_tag(text(product.Description()))
                self._definitions[product].append(definition)

    def definitions_of(self, product_definition: Any) -> list[Definition]:
        return self._definitions.get(product_of(product_definition), [])
