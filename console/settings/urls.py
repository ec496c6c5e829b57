from console.settings import audit, brains, channels, credentials, keys, members, profile

urlpatterns = [
    *audit.urlpatterns,
    *brains.urlpatterns,
    *channels.urlpatterns,
    *credentials.urlpatterns,
    *keys.urlpatterns,
    *members.urlpatterns,
    *profile.urlpatterns,
]
