from api.authentication import PersonalTokenAuthentication
from api.pagination import RowsPagination
from api.views import ApiViewSet


class PeopleViewSet(ApiViewSet):
    authentication_classes = [PersonalTokenAuthentication]
    pagination_class: type[RowsPagination] | None = RowsPagination
