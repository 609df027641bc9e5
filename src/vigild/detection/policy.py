"""What a surprising sample calls for.

                          | expected                       | surprising
    ----------------------+--------------------------------+-------------------------------------------
    resonates             | nothing; it is learned         | `rare_category` if that state is rare and has
                          |                                | just returned, or else `unexpected`
    resonates with none   | `new_category`, at `info`, if  | `new_category`
                          | that lasts                     |

A normal label or a habit makes a sample expected, and a fault's label makes a known state `known_fault`.
"""

from vigild.detection.results import AlertKind


def kind_of_alert(resonates: bool, familiar: bool, founded: bool, named_fault: bool) -> AlertKind:
    """A category is `familiar` if it is routine, or the stream was in it already."""
    if founded:
        return "new_category"
    if named_fault:
        return "known_fault"
    if not resonates:
        return "capacity"
    return "unexpected" if familiar else "rare_category"
