"""Regulators' deadlines for answering a complaint. They are a convenience, and not legal advice."""

from collections.abc import Collection
from datetime import date, datetime, time, timedelta
from typing import Annotated, Any

from pydantic import Field

from domain.model import Code, Model
from domain.moments import ZoneName, day_of, parse_zone, placed
from domain.names import code_key
from domain.sla.calendars import business_days_after, weekdays

_Names = Annotated[tuple[Code, ...], Field(max_length=200)]
_FIRST_SHIPPED = ("uk_fca", "uk_fca_payments", "asic_rg271", "us_cfpb")


class DeadlinePreset(Model):
    title: Code
    days: int = Field(ge=1, le=1000, description="Counted from the day after the complaint was received.")
    business_days: bool = False
    country: Code | None = Field(default=None, description="Whose public holidays are not business days.")
    timezone: ZoneName = Field(default="UTC", description="Where the last day ends.")
    remind_days_before: int = Field(default=3, ge=0, le=1000, description="0 for no reminder.")
    extends_to: Code | None = Field(
        default=None, description="The preset that applies once a holding response has gone in time."
    )
    summary: Code | None = Field(
        default=None, description="The preset within which a summary resolution does for a final response."
    )
    optional: bool = Field(default=False, description="Letting it pass breaks no rule, so it only lapses.")
    products: _Names = Field(default=(), description="It attaches to complaints about any of these.")
    tags: _Names = Field(default=(), description="It attaches to complaints with any of these.")
    ombudsman: _Names = Field(
        default=(), description="Where a customer may go next: its name, then other names for it."
    )
    ombudsman_contact: Code | None = None
    referral_months: int | None = Field(default=None, ge=1, le=240, description="The time limit for that.")
    referral_days: int | None = Field(default=None, ge=1, le=1000, description="The same, if not in months.")

    def day_of(self, moment: date) -> date:
        return day_of(moment, parse_zone(self.timezone))

    def reminder_of(self, due_at: datetime) -> datetime | None:
        return due_at - timedelta(days=self.remind_days_before) if self.remind_days_before else None

    def due_after(self, received: date) -> datetime:
        """The last second of the last day. Raises ValueError for an unknown country."""
        zone, day = parse_zone(self.timezone), self.day_of(received)
        if self.business_days:
            last = business_days_after(day, self.days, weekdays(self.country))
        else:
            last = day + timedelta(days=self.days)
        return placed(datetime.combine(last, time(23, 59, 59)), zone)


_FOS: dict[str, Any] = {
    "ombudsman": ("Financial Ombudsman Service", "Ombudsman"),
    "ombudsman_contact": "www.financial-ombudsman.org.uk",
    "referral_months": 6,
}
_AFCA: dict[str, Any] = {
    "ombudsman": ("Australian Financial Complaints Authority", "AFCA"),
    "ombudsman_contact": "www.afca.org.au",
    "referral_months": 24,
}
_CFPB: dict[str, Any] = {
    "ombudsman": ("Consumer Financial Protection Bureau", "CFPB"),
    "ombudsman_contact": "www.consumerfinance.gov/complaint",
    "referral_days": 60,
}


def _shipped() -> dict[str, DeadlinePreset]:
    return {
        "uk_fca_summary": DeadlinePreset(
            title="UK FCA: summary resolution within 3 business days, in place of a final response",
            days=3,
            business_days=True,
            country="GB-ENG",
            timezone="Europe/London",
            remind_days_before=1,
            optional=True,
            **_FOS,
        ),
        "uk_fca": DeadlinePreset(
            title="UK FCA: final response within 8 weeks",
            days=56,
            timezone="Europe/London",
            remind_days_before=7,
            summary="uk_fca_summary",
            **_FOS,
        ),
        "uk_fca_payments": DeadlinePreset(
            title="UK FCA, payment services: final response within 15 business days",
            days=15,
            business_days=True,
            country="GB-ENG",
            timezone="Europe/London",
            extends_to="uk_fca_payments_exceptional",
            summary="uk_fca_summary",
            **_FOS,
        ),
        "uk_fca_payments_exceptional": DeadlinePreset(
            title="UK FCA, payment services, exceptional cases: final response within 35 business days",
            days=35,
            business_days=True,
            country="GB-ENG",
            timezone="Europe/London",
            remind_days_before=5,
            summary="uk_fca_summary",
            **_FOS,
        ),
        "asic_rg271": DeadlinePreset(
            title="ASIC RG 271, except hardship, default notices and superannuation: within 30 days",
            days=30,
            timezone="Australia/Sydney",
            remind_days_before=5,
            **_AFCA,
        ),
        "asic_rg271_hardship": DeadlinePreset(
            title="ASIC RG 271, credit hardship and default notices: response within 21 days",
            days=21,
            timezone="Australia/Sydney",
            remind_days_before=5,
            **_AFCA,
        ),
        "asic_rg271_superannuation": DeadlinePreset(
            title="ASIC RG 271, superannuation other than death benefits: response within 45 days",
            days=45,
            timezone="Australia/Sydney",
            remind_days_before=5,
            **_AFCA,
        ),
        "us_cfpb": DeadlinePreset(
            title="CFPB: response within 15 days",
            days=15,
            timezone="America/New_York",
            extends_to="us_cfpb_final",
            **_CFPB,
        ),
        "us_cfpb_final": DeadlinePreset(
            title="CFPB: final response within 60 days, after an in-progress response",
            days=60,
            timezone="America/New_York",
            remind_days_before=7,
            **_CFPB,
        ),
    }


class DeadlineRules(Model):
    presets: dict[Code, DeadlinePreset] = Field(default_factory=_shipped, max_length=100)
    automatic: tuple[Code, ...] = Field(default=(), max_length=100)
    """The presets that attach to every complaint, such as uk_fca."""

    @property
    def attaches_any(self) -> bool:
        return bool(self.automatic) or any(one.products or one.tags for one in self.presets.values())

    def id_of(self, name: str) -> str | None:
        return next((id for id in self.presets if code_key(id) == code_key(name)), None)

    def attaching_to(self, products: Collection[str], tags: Collection[str]) -> list[str]:
        always = set(map(self.id_of, self.automatic))
        return [
            id
            for id, preset in self.presets.items()
            if id in always or _overlap(preset.products, products) or _overlap(preset.tags, tags)
        ]


def _overlap(ours: Collection[str], theirs: Collection[str]) -> bool:
    return bool(ours) and not set(map(code_key, ours)).isdisjoint(map(code_key, theirs))


def brought_up_to_date(presets: dict[str, Any]) -> dict[str, Any]:
    """For a policy that was stored before presets knew of extensions and ombudsmen.

    A shipped preset that it kept gains those, and a regulator that it kept gains its newer presets.
    """
    shipped = {id: preset.model_dump(mode="json") for id, preset in _shipped().items()}
    kept = tuple("_".join(id.split("_")[:2]) for id in presets if id in shipped)
    newer = {id: preset for id, preset in shipped.items() if id.startswith(kept) and id not in _FIRST_SHIPPED}
    return {id: shipped.get(id, {}) | preset for id, preset in (newer | presets).items()}
