"""The kinds of panel and variable that the dashboards are made of."""

from grafana_foundation_sdk.builders import (
    common,
    dashboard,
    prometheus,
    stat,
    statetimeline,
    table,
    timeseries,
)
from grafana_foundation_sdk.models import common as style
from grafana_foundation_sdk.models import dashboard as model
from grafana_foundation_sdk.models.prometheus import PromQueryFormat

SOURCE = style.DataSourceRef(type_val="prometheus", uid="${datasource}")
# The longest scrape interval that the manual allows. A shorter step would leave gaps between scrapes.
LEAST_STEP = "1m"


def query(expression: str, legend: str = "") -> prometheus.Dataquery:
    return (
        prometheus.Dataquery().datasource(SOURCE).expr(expression).legend_format(legend).interval(LEAST_STEP)
    )


def place[Panel: (stat.Panel, statetimeline.Panel, table.Panel, timeseries.Panel)](
    panel: Panel, title: str, target: prometheus.Dataquery, width: int, height: int
) -> Panel:
    return panel.title(title).datasource(SOURCE).with_target(target.ref_id("A")).span(width).height(height)


def thresholds(base: str, above: str) -> dashboard.ThresholdsConfig:
    """One colour under 1, and another from there on."""
    steps = [model.Threshold(color=base), model.Threshold(1, above)]
    return dashboard.ThresholdsConfig().mode(model.ThresholdsMode.ABSOLUTE).steps(steps)


def words(*meanings: tuple[str, str]) -> list[model.ValueMapping]:
    """Show 0, 1, 2 and so on as these words, in these colours."""
    results = {str(value): model.ValueMappingResult(*meaning) for value, meaning in enumerate(meanings)}
    return [model.ValueMap(results)]


def number(title: str, expression: str, nonzero: str = "text") -> stat.Panel:
    """The present value, which takes the colour `nonzero` from 1 up."""
    return (
        place(stat.Panel(), title, query(expression).instant(), 4, 4)
        .reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))
        .graph_mode(style.BigValueGraphMode.NONE)
        .thresholds(thresholds("text", nonzero))
    )


def graph(title: str, expression: str, legend: str, width: int = 12) -> timeseries.Panel:
    return (
        place(timeseries.Panel(), title, query(expression, legend).range(), width, 8)
        .legend(common.VizLegendOptions().show_legend(True).placement(style.LegendPlacement.BOTTOM))
        .min(0)
    )


def timeline(title: str, expression: str, legend: str, width: int = 24) -> statetimeline.Panel:
    return (
        place(statetimeline.Panel(), title, query(expression, legend).range(), width, 8)
        .color_scheme(dashboard.FieldColor().mode(model.FieldColorModeId.PALETTE_CLASSIC_BY_NAME))
        .show_value(style.VisibilityMode.NEVER)
        .legend(common.VizLegendOptions().show_legend(False))
    )


def listing(title: str, expression: str, columns: dict[str, str]) -> table.Panel:
    """A row for each series. `columns` gives the heading of each label to show, or of "Value"."""
    order = {name: index for index, name in enumerate(columns)}
    keep = {"include": {"names": list(columns)}}
    return (
        place(table.Panel(), title, query(expression).instant().format(PromQueryFormat.TABLE), 24, 9)
        .with_transformation(model.DataTransformerConfig("filterFieldsByName", options=keep))
        .with_transformation(
            model.DataTransformerConfig("organize", options={"indexByName": order, "renameByName": columns})
        )
    )


def variable(name: str, values: str, many: bool) -> dashboard.QueryVariable:
    choice = (
        dashboard.QueryVariable(name)
        .label(name.title())
        .datasource(SOURCE)
        .query(values)
        .refresh(model.VariableRefresh.ON_TIME_RANGE_CHANGED)
        .sort(model.VariableSort.ALPHABETICAL_ASC)
        .allow_custom_value(False)
    )
    if many:
        choice.multi(True).include_all(True).all_value(".*")
        choice.current(model.VariableOption(text="All", value="$__all"))
    return choice
