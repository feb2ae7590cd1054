"""What agents have used, in tokens and in money, by their own records."""

from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.usage.ledger import Ledger
from covey.features.usage.places import PlaceRecords
from covey.features.usage.reports import Reports
from covey.features.usage.tools.usage import ShowUsage

FEATURE = Feature(purpose=Purpose.WATCHING, services=[PlaceRecords, Ledger, Reports], tools=[ShowUsage])
