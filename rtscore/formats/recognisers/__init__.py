"""The output of recognisers and speech services, most of it JSON."""
