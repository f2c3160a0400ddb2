"""Which dialogues make up each check, for which roles, and how often each is drawn."""

from collections.abc import Callable
from typing import NamedTuple

from ndverifier.dialogues import (
    advertising,
    contexts,
    garbage,
    histories,
    joining,
    registering,
    reporting,
)
from ndverifier.dialogues.testbed import Testbed
from ndverifier.message_rules import Role

_HOST: tuple[Role, ...] = ("host",)
_ROUTER: tuple[Role, ...] = ("router",)
_BORDER: tuple[Role, ...] = ("border-router",)
_JOINERS, _ROUTERS, _ALL = _HOST + _ROUTER, _ROUTER + _BORDER, _HOST + _ROUTER + _BORDER


class Dialogue(NamedTuple):
    play: Callable[[Testbed], None]
    roles: tuple[Role, ...]
    draws: int = 1


DIALOGUES = {
    "finding-routers": [
        Dialogue(joining.solicits_ever_more_slowly, _JOINERS),
        Dialogue(joining.takes_no_router_from_an_invalid_advertisement, _JOINERS),
        Dialogue(joining.reaches_its_router_at_the_advertised_address, _JOINERS),
        Dialogue(joining.asks_again_before_the_shortest_lifetime_ends, _JOINERS),
        Dialogue(joining.leaves_a_router_that_stops_advertising, _JOINERS),
        Dialogue(joining.leaves_a_router_that_resigns, _JOINERS),
        Dialogue(joining.checks_on_its_router_only_when_it_sends, _JOINERS, 2),
    ],
    "registering": [
        Dialogue(registering.registers_its_link_local_address_first, _JOINERS, 3),
        Dialogue(registering.asks_three_times_and_then_leaves, _JOINERS),
        Dialogue(registering.renews_in_time_while_its_tid_wraps, _JOINERS),
        Dialogue(registering.takes_only_its_own_answers, _JOINERS, 2),
        Dialogue(registering.registers_what_the_program_adds_and_removes, _JOINERS),
        Dialogue(joining.forms_addresses_from_usable_prefixes_only, _JOINERS),
        Dialogue(joining.gives_up_an_address_whose_prefix_ends, _JOINERS),
    ],
    "refusals": [
        Dialogue(registering.drops_a_duplicate_address_for_good, _JOINERS, 4),
        Dialogue(registering.tries_the_next_tid_when_moved_or_removed, _JOINERS, 4),
        Dialogue(registering.registers_its_source_again_when_that_is_unknown, _JOINERS, 3),
        Dialogue(registering.waits_a_minute_with_an_address_that_is_refused, _JOINERS, 3),
        Dialogue(registering.avoids_a_router_that_refuses_it, _JOINERS, 8),
    ],
    "sleep-and-reboots": [
        Dialogue(registering.sleeps_without_losing_its_registrations, _HOST, 3),
        Dialogue(registering.wakes_to_find_its_router_and_prefix_expired, _HOST, 4),
        Dialogue(joining.starts_afresh_after_a_reboot, _JOINERS, 2),
        Dialogue(advertising.advertises_its_prefixes_across_a_reboot, _BORDER),
    ],
    "contexts": [
        Dialogue(contexts.follows_a_context_through_its_life, _JOINERS, 2),
        Dialogue(contexts.compresses_exactly_what_a_context_can_rebuild, _JOINERS, 2),
        Dialogue(contexts.reads_addresses_that_a_short_context_leaves_out, _JOINERS),
        Dialogue(advertising.takes_contexts_through_their_life, _BORDER, 2),
    ],
    "advertising": [
        Dialogue(advertising.is_never_a_router, _HOST),
        Dialogue(advertising.is_no_router_until_it_is_registered, _ROUTER),
        Dialogue(advertising.advertises_on_request_and_now_and_then, _ROUTERS, 2),
        Dialogue(advertising.advertises_the_default_lifetimes, _BORDER),
        Dialogue(advertising.passes_lifetimes_on_as_they_run_down, _ROUTER, 2),
        Dialogue(advertising.follows_the_newest_version, _ROUTER),
        Dialogue(advertising.keeps_the_later_expiry_within_a_version, _ROUTER),
        Dialogue(advertising.keeps_border_routers_apart, _ROUTER),
        Dialogue(advertising.keeps_advertising_when_its_router_is_gone, _ROUTER),
    ],
    "bindings": [Dialogue(histories.answers_as_the_tables_say, _ROUTERS, 4)],
    "across-hops": [
        Dialogue(reporting.holds_a_new_address_until_it_is_confirmed, _ROUTER, 2),
        Dialogue(reporting.reports_three_times_and_then_accepts, _ROUTER, 2),
        Dialogue(reporting.lets_a_newer_request_overtake_a_tentative_one, _ROUTER),
    ],
    "delivery": [
        Dialogue(reporting.delivers_by_route_then_binding_then_router, _ROUTERS),
        Dialogue(reporting.reaches_a_link_local_address_by_its_binding, _ROUTERS),
        Dialogue(joining.answers_ordinary_solicitations, _ALL),
    ],
    "old-neighbours": [
        Dialogue(registering.registers_with_an_old_router, _JOINERS, 3),
        Dialogue(reporting.serves_an_old_border_router, _ROUTER),
    ],
    "malformed": [
        Dialogue(contexts.skips_malformed_contexts, _JOINERS),
        Dialogue(reporting.ignores_invalid_requests, _ROUTERS),
        Dialogue(reporting.ignores_invalid_reports, _BORDER),
        Dialogue(garbage.survives_garbled_messages, _ALL),
        Dialogue(garbage.survives_being_told_of_a_tiny_mtu, _HOST),
    ],
}
